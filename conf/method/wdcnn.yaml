description: "The field's usual deep baseline: a wide first kernel, then small ones"
citation:
  title: >-
    A New Deep Learning Model for Fault Diagnosis with Good Anti-Noise and Domain Adaptation Ability on Raw Vibration
    Signals
  author: Zhang, Wei and Peng, Gaoliang and Li, Chuanhao and Chen, Yuanhang and Zhang, Zhujun
  journal: Sensors
  year: 2017
  doi: 10.3390/s17020425
preprocessing: [zscore]
classifier: wdcnn
params:
  # A long window is learnt from random stretches of 2048 samples, and answered by the mean over its stretches.
  wdcnn: {crop: 2048, learning_rate: 3.0e-3, max_epochs: 150, patience: 25}
