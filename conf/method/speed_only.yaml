description: "Control: is the recording being recognised, not the fault? Speed features and a forest"
features: [speed]
classifier: random_forest
control: >-
  It sees no vibration, so under this protocol the speed signal gives the class away, and a method may be
  recognising recordings rather than faults.
