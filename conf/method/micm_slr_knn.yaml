description: Kalman filter, MICM features, kernel PCA, and an MLP checked by nearest neighbours
citation:
  title: A Novel Multi-Source Fault Diagnosis Strategy Based on Knowledge and Data Dual-Drive for a Planetary Gearbox
preprocessing: [kalman, zscore]
features: [micm]
scaling: [standardize]
reducer: kpca
classifier: slr_knn
params:
  kalman: {process_noise: 0.1, measurement_noise: 5}
  kpca: {n_components: 20}
  slr_knn: {hidden: 16, learning_rate: 0.1, k: 1}
