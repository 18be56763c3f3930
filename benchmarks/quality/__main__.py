from ..report import main
from .ablation import ablation_regression, ablation_small, ablation_tables
from .amounts import amounts
from .arena import arena
from .audit import audit
from .efforts import efforts
from .honesty import honesty
from .labelling import crowds, rounds
from .later import later_rows
from .mixed import classification, real_errors, regression
from .peers import accuracy, calibration, unseen
from .speed import growth, large_tables, numeric_fits, serving, solvers, threads

tables = [classification, regression, arena, real_errors, later_rows, amounts, honesty]
small_sets = [accuracy, unseen, calibration]
labels = [audit, crowds, rounds]
ablations = [ablation_small, ablation_tables, ablation_regression]
timings = [efforts, numeric_fits, growth, threads, serving, solvers, large_tables]
main([*tables, *small_sets, *labels, *ablations, *timings])
