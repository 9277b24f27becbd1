description: MiniRocket from aeon, with a ridge classifier
citation: Dempster, Schmidt and Webb, MiniRocket, KDD 2021, doi 10.1145/3447548.3467231
features: [minirocket]
scaling: [standardize]
classifier: ridge
