import neat
import pytest

from neat_k2 import K2Genome, restore_checkpoint
from neat_k2.errors import ConfigError
from tests.support import FIXTURES, XOR_CONFIG, make_config

SAVED = FIXTURES / "format-1"


@pytest.mark.parametrize(("name", "other"), [("stock", K2Genome), ("k2", neat.DefaultGenome)])
def test_a_config_for_another_kind_of_genome_is_refused_before_any_evaluation(name, other):
    with pytest.raises(ConfigError, match=f"cannot breed {other.__name__}s"):
        restore_checkpoint(SAVED / f"{name}-checkpoint-3", make_config(other))


def test_a_path_is_not_a_config():
    with pytest.raises(ConfigError, match="load_config"):
        restore_checkpoint(SAVED / "k2-checkpoint-3", XOR_CONFIG)
