from ..report import main
from .ablation import ablation
from .audit import audit
from .peers import accuracy, calibration, curves, unseen

main([accuracy, curves, unseen, calibration, audit, ablation])
