import pytest
import torch

from mpaa_core.training.papers.neural.poolers import POOLERS, Pooler

HIDDEN_STATES = torch.randn(6, 2, 5, 8, generator=torch.Generator().manual_seed(0)).unbind()
MASK = torch.tensor([[1, 1, 1, 0, 0], [1, 1, 1, 1, 1]])


@pytest.mark.parametrize("name", POOLERS)
def test_padding_does_not_change_output(name):
    pooler = Pooler(name, 8)
    padded = pooler(HIDDEN_STATES, MASK).to_vector
    assert padded.shape == (2, pooler.output_size)
    torch.testing.assert_close(
        padded[:1], pooler([layer[:1, :3] for layer in HIDDEN_STATES], MASK[:1, :3]).to_vector
    )


def test_last_four_pooler_concatenates_cls_states():
    concatenated = Pooler("last-four", 8)(HIDDEN_STATES, MASK).to_vector
    assert torch.equal(concatenated, torch.cat([layer[:, 0] for layer in HIDDEN_STATES[2:]], 1))


def test_average_weights_are_uniform_and_attention_weights_are_not():
    torch.testing.assert_close(
        Pooler("average", 8)(HIDDEN_STATES, MASK).to_vector[1], HIDDEN_STATES[-1][1].mean(0)
    )
    weights = Pooler("attention", 8)(HIDDEN_STATES, MASK).weights
    assert weights.sum(1).tolist() == pytest.approx([1, 1])
    assert weights[1].std() > 0
