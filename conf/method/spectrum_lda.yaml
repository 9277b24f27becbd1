description: Log Welch spectrum and shrinkage LDA
features: [spectrum]
scaling: [standardize]
classifier: shrinkage_lda
params:
  spectrum: {segment: 256}
