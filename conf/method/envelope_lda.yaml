description: Envelope-spectrum lines at the fault orders, and shrinkage LDA
features: [envelope_lines]
scaling: [standardize]
classifier: shrinkage_lda
