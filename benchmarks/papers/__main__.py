from ..report import main
from . import ensembles, spheres, twin

main([*twin.EXPERIMENTS, *spheres.EXPERIMENTS, *ensembles.EXPERIMENTS])
