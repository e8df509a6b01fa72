import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from neat_k2 import K2Genome
from neat_k2.encoding.genes import COLUMNS, Genes
from neat_k2.history.blocks import Block, pack_blocks, sizes_of
from tests.history.support import exactly

IDS = st.sampled_from([2, 3, 130, 2**16, 2**31 - 1]) | st.integers(2, 2**31 - 1)
NUMBERS = st.sampled_from([0.0, -0.0, 0.5, 1e300]) | st.floats(width=32) | st.floats()
ROWS = st.tuples(IDS, st.integers(0, 4095), st.just(-1) | IDS, NUMBERS, NUMBERS, NUMBERS)


@given(st.lists(st.tuples(st.lists(ROWS, max_size=6), st.floats(0, 1)), min_size=1, max_size=4))
def test_k2_tables_come_back_to_the_bit_with_their_sizes(drawn):
    genomes = []
    for rows, mate_share in drawn:
        table = np.array(rows, float).reshape(-1, COLUMNS)
        table[np.isnan(table)] = np.nan
        genomes.append(K2Genome.assemble(0, Genes(64, table), "tanh", None))
        genomes[-1].mate_share = mate_share
    ((blob, count),) = pack_blocks(genomes)
    assert count == len(genomes)
    assert sizes_of(genomes) == [genome.size() for genome in genomes]
    block = Block(bytes(blob))
    for slot, genome in enumerate(genomes):
        data = block.genome(slot)
        assert data.attributes == {"activation": "tanh"}
        back = K2Genome.assemble(0, data.genes, "tanh", None)
        back.mate_share = data.mate_share
        assert exactly(back) == exactly(genome)
