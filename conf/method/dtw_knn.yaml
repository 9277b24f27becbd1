description: Three nearest neighbours under dynamic time warping
preprocessing: [zscore, shorten]
classifier: dtw_knn
params:
  # Warping costs the square of the length, so a long window gives its first 1024 samples.
  shorten: {samples: 1024}
  dtw_knn: {k: 3}
