description: dtw_knn on tslearn's own classifier, as a reference on small tables
citation: Tavenard and others, Tslearn, Journal of Machine Learning Research 21(118) (2020)
preprocessing: [zscore, shorten]
classifier: dtw_knn_tslearn
params:
  shorten: {samples: 1024}
  dtw_knn_tslearn: {k: 3}
max_pairs: 500000
