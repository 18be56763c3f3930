from ..report import main
from .ablation import ablation_regression, ablation_small, ablation_tables
from .amounts import amounts
from .audit import audit
from .efforts import efforts
from .honesty import honesty
from .labelling import crowds, rounds
from .later import later_rows
from .mixed import classification, real_errors, regression
from .peers import accuracy, calibration, unseen

small_sets = [accuracy, unseen, calibration]
ablations = [ablation_small, ablation_tables, ablation_regression]
main(
    [
        classification,
        regression,
        efforts,
        real_errors,
        later_rows,
        amounts,
        *small_sets,
        audit,
        crowds,
        rounds,
        honesty,
        *ablations,
    ]
)
