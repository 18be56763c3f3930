from ..report import main
from .ablation import ablation
from .audit import audit
from .peers import accuracy, calibration, unseen

main([accuracy, unseen, calibration, audit, ablation])
