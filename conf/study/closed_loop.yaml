title: The closed-loop LDA ensemble
paper: >-
  Gear fault diagnosis of wind turbine drivetrains using multi-source information fusion and ensemble learning in a
  simulation bench study, doi 10.1038/s41598-026-41117-x
text: >-
  All of the paper's experiments, on 200 windows of 1024 samples a class, split 3 to 1 at random. It does not say which
  recordings those came from; we take 50 Hz, the speed of its waveforms, and on the planetary gearbox the first assembly.
reported_on: wt
settings: {method: lda_ensemble, protocol: random_windows, window: 1024, max_windows: 200}
datasets:
  wt: {dataset.speeds: [50], dataset.assemblies: [1]}
  simulated: {dataset.speeds: [50], dataset.assemblies: [1], dataset.seconds: 8.6}
  phm2009: {dataset.speeds: [50], dataset.repeats: [1], max_windows: 100}
quick:
  settings: {max_windows: 20, params.cnn_1d.max_epochs: 15, params.bilstm.max_epochs: 2}
strictest:
  section: Deep baselines
  datasets:
    wt: {dataset.assemblies: [1, 2]}
    simulated: {dataset.assemblies: [1, 2]}
    phm2009: {dataset.speeds: [30, 35, 40, 45, 50], max_windows: 20}
sections:
  - title: Waveforms
    settings: {window: 8192}
    figures: [waveforms]
  - title: Channel dependence
    text: Mutual information between samples, estimated by nearest neighbours and shown as a correlation (our reading).
    figures: [dependence]
    reported: 0.594 between X and Y, and 0.584 between each of them and the speed.
  - title: Sources
    text: An SVM on each source. X is the first vibration channel, and Y the second.
    settings: {classifier: svm}
    figures: [confusion]
    rows:
      - label: X
        run: &x_alone {channels: [0], features: statistics, scaling: standardize, reducer: none}
        reported: {accuracy: 80.4}
      - label: X and Y
        run: {features: statistics, scaling: standardize, reducer: none}
        reported: {accuracy: 89.6}
      - label: Speed
        run: {features: speed, scaling: standardize, reducer: none}
        reported: {accuracy: 92.8}
      - {label: "All, with LDA", reported: {accuracy: 99.2}}
  - title: Scaling
    settings: {classifier: svm}
    rows:
      - {label: Z-score, reported: {accuracy: 99.2}}
      - {label: Min-max, run: {preprocessing: [minmax, closed_loop]}, reported: {accuracy: 91.6}}
  - title: SVM grid
    text: Test accuracy, as a picture of sensitivity. No parameter of any other row was chosen from it.
    settings: {classifier: svm}
    grid:
      - {setting: params.svm.C, label: C, values: [0.1, 1, 10, 100, 1000]}
      - setting: params.svm.gamma
        label: Kernel scale
        values: [100, 1, 0.01, 0.0001]
        ticks: [0.1, 1, 10, 100]
    reported: the best pair is C = 10 with a kernel scale of 10.
  - title: Projections
    settings: {reducer: none, classifier: svm}
    figures: [projections]
    reported: silhouettes of 0.193 for PCA, 0.791 for LDA and 0.541 for t-SNE.
  - title: Members
    figures: [confusion]
    rows:
      - {label: KNN, run: {classifier: knn}, reported: {accuracy: 88.8}}
      - {label: Random forest, run: {classifier: random_forest}, reported: {accuracy: 98.4}}
      - {label: Naive Bayes, run: {classifier: naive_bayes}, reported: {accuracy: 95.2}}
      - {label: SVM, run: {classifier: svm}, reported: {accuracy: 99.2}}
      - {label: Ensemble, reported: {accuracy: 98.8}}
  - title: Ablation
    text: We read the paper's raw baseline as the statistics of X without the band-pass, since its next row equals X.
    figures: [bars]
    rows:
      - {label: Raw, run: {<<: *x_alone, preprocessing: zscore, classifier: svm}, reported: {accuracy: 76.7}}
      - {label: With the closed loop, run: {<<: *x_alone, classifier: svm}, reported: {accuracy: 80.4}}
      - {label: And fusion, run: {reducer: none, classifier: svm}, reported: {accuracy: 95.7}}
      - {label: And LDA, run: {classifier: svm}, reported: {accuracy: 96.1}}
      - {label: And the ensemble, reported: {accuracy: 98.8}}
  - title: Window length
    text: The paper prefers 1024 samples to 512 and 2048, and gives no figures.
    rows:
      - {label: 512 samples, run: {window: 512}}
      - {label: 1024 samples}
      - {label: 2048 samples, run: {window: 2048}}
  - title: Deep baselines
    text: The paper's Bi-LSTM reads a window sample by sample. Its training times are from unstated hardware.
    measures: [accuracy, fit_seconds]
    rows:
      - {label: 1D-CNN, run: {method: cnn_1d}, reported: {accuracy: 97.2, fit_seconds: 10.76}}
      - label: Bi-LSTM, sample by sample
        run: {method: bilstm, params.bilstm.frames: null, params.bilstm.max_epochs: 40}
        reported: {accuracy: 50.0, fit_seconds: 29.47}
      - {label: "Bi-LSTM, 128 frames", run: {method: bilstm}}
      - {label: Closed-loop ensemble, reported: {accuracy: 98.8, fit_seconds: 45.20}}
