description: A bidirectional LSTM and a dense head
preprocessing: [zscore]
classifier: bilstm
params:
  # A long window is read as at most 128 frames. Each epoch takes nine tenths of it, from a random start.
  bilstm: {frames: 128, crop: 0.9, learning_rate: 3.0e-3}
