description: Two convolutions, two poolings and a dense head
preprocessing: [zscore]
classifier: cnn_1d
params:
  # A long window is learnt from random stretches of 2048 samples, and answered by the mean over its stretches.
  cnn_1d: {crop: 2048, learning_rate: 3.0e-3, max_epochs: 150, patience: 25}
