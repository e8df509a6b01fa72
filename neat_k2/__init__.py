"""K2 Graph genomes, measures and pictures for neat-python."""

from neat_k2 import draw as draw
from neat_k2.deploy import export_network as export_network
from neat_k2.explain import importance as importance
from neat_k2.explain import simplify as simplify
from neat_k2.measures import GenerationRecord as GenerationRecord
from neat_k2.measures import center as center
from neat_k2.measures import cluster_centers as cluster_centers
from neat_k2.measures import difference as difference
from neat_k2.measures import diversity as diversity
from neat_k2.measures import heading as heading
from neat_k2.measures import inertia as inertia
from neat_k2.measures import leap as leap
from neat_k2.measures import volatility as volatility
from neat_k2.network import Network as Network
from neat_k2.network import NetworkGroup as NetworkGroup
from neat_k2.plugin.adaptive_genome import AdaptiveGenome as AdaptiveGenome
from neat_k2.plugin.checkpoint import restore_checkpoint as restore_checkpoint
from neat_k2.plugin.config.loading import load_config as load_config
from neat_k2.plugin.conversion import convert as convert
from neat_k2.plugin.evaluation.evaluator import Evaluator as Evaluator
from neat_k2.plugin.k2_genome import K2Genome as K2Genome
from neat_k2.plugin.population import Population as Population
from neat_k2.plugin.reporter import EvolutionReporter as EvolutionReporter
from neat_k2.plugin.reproduction import K2Reproduction as K2Reproduction
from neat_k2.plugin.scores import score as score
from neat_k2.runs.recording.recorder import record as record
from neat_k2.runs.run import Run as Run
from neat_k2.runs.run import open_run as open_run
from neat_k2.runs.saved_genome import load_genome as load_genome
from neat_k2.runs.saved_genome import save_genome as save_genome

__version__ = "0.2.0"
