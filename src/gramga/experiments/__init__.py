"""Studies: methods against tasks over seeds, with statistics and plots, and the two papers' reproductions."""

from gramga.experiments.runner import Row, run_study
from gramga.experiments.solvers import DefaultSolver, GeneticSolver
from gramga.experiments.tasks import Task, choubey_tasks, lankhorst_tasks

__all__ = ["DefaultSolver", "GeneticSolver", "Row", "Task", "choubey_tasks", "lankhorst_tasks", "run_study"]
