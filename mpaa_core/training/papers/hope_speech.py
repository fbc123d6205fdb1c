"""giniUs 2022: hope speech in comments, trained and scored on HopeEDI (Chakravarthi 2020, CC BY 4.0)."""

import hashlib
import math
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from accelerate import PartialState
from sklearn.metrics import f1_score
from torch import Tensor, nn
from torch.nn import functional

from mpaa_core.errors import LensError
from mpaa_core.training.evaluation.accuracy import Metrics
from mpaa_core.training.papers.line_classifier import HOPE, NOT_HOPE, LineClassifier, batch_by_length
from mpaa_core.training.papers.neural.poolers import POOLERS
from mpaa_core.training.papers.neural.pretrained import freeze_layers
from mpaa_core.training.papers.scoring import write_result
from mpaa_core.training.papers.validation import require_choice, require_minimum
from mpaa_core.training.trainer import TrainerConfig, run_training_loop

_BUCKET_SIZE = 16  # comments of similar length; a training step uses two buckets
_THRESHOLDS = np.linspace(0.05, 0.95, 19).round(2)
_F1_AVERAGES = {"macro_f1": "macro", "weighted_f1": "weighted", "hope_f1": "binary"}


@dataclass(frozen=True)
class HopeRecipe:
    """The first five settings are the paper's. The others reduce the cost, and are disabled by default."""

    encoder: str = "FacebookAI/roberta-large"
    pooler: str = "last-four"
    max_tokens: int = 22
    rate: float = 2e-5
    epochs: int = 3
    frozen_layers: int | None = None
    negatives: int | None = None  # negative examples per positive example, resampled in each epoch
    tune_threshold: bool = False
    bfloat16: bool = False
    seed: int = 0

    def __post_init__(self) -> None:
        require_choice("pooler", self.pooler, POOLERS)
        require_minimum(self, 1, "negatives")
        if not 3 <= self.max_tokens <= 512:
            raise LensError(f"max_tokens must be from 3 to 512, not {self.max_tokens}.")

    def run(self, corpus_path: Path, output_directory: Path, work_directory: Path) -> Metrics:
        start_time = time.process_time()
        train_set, dev_set, test_set = (read_comments(corpus_path, s) for s in ("train", "dev", "test"))
        torch.manual_seed(self.seed)
        classifier = LineClassifier(self.encoder, self.pooler, self.max_tokens)  # type: ignore[arg-type]
        if self.frozen_layers is not None:
            freeze_layers(classifier.encoder, self.frozen_layers)
        module = _HopeTrainingModule(classifier, train_set, dev_set, self)
        trainable_parameters = [parameter for parameter in module.parameters() if parameter.requires_grad]
        # Training resumes only from a state with identical settings and data.
        state_key = hashlib.sha256(f"{self}{train_set.to_csv()}{dev_set.to_csv()}".encode()).hexdigest()[:8]
        run_training_loop(
            module,
            torch.optim.Adam(trainable_parameters, self.rate, eps=1e-8),
            len(module.buckets_by_epoch[0]),
            TrainerConfig(epochs=self.epochs, items_per_step=2, seed=self.seed, clip=1.0),
            work_directory / f"hope-{state_key}.pt",
            module.finish_epoch,
        )

        dev_scores = [module.compute_dev_f1(epoch) for epoch in range(self.epochs)]
        best_epoch = max(range(self.epochs), key=lambda epoch: (dev_scores[epoch], epoch))
        dev_probabilities = module.on_dev[best_epoch].cpu().numpy()
        threshold = classifier.threshold = module.select_threshold(dev_probabilities)
        classifier.save_checkpoint(output_directory)
        metrics = {
            "threshold": threshold,
            "dev_macro_f1_by_epoch": dev_scores,
            "dev_macro_f1_at_one_half": compute_f1(dev_set, dev_probabilities >= 0.5),
            "dev": score_comments(dev_set, dev_probabilities >= threshold, train_set),
            "test": score_comments(test_set, module.predict_probabilities(test_set) >= threshold, train_set),
        }
        return write_result(output_directory, self, time.process_time() - start_time, metrics)


RECIPES = {"hope": HopeRecipe(), "hope-plain": HopeRecipe(pooler="cls")}


def read_comments(corpus_path: Path, split: str) -> pd.DataFrame:
    """Return the columns `text` and `hope` (boolean). As in the paper, non-English comments are dropped."""
    path = corpus_path / f"{split}.parquet"
    try:
        table = pd.read_parquet(path, columns=["text", "label"]).dropna()
    except (OSError, ValueError) as error:
        raise LensError(
            f"{path} is missing, or is not a Parquet table with the columns text and label. "
            "This recipe trains on HopeEDI: a directory with train.parquet, dev.parquet and test.parquet."
        ) from error
    table = table[table.label.isin([HOPE, NOT_HOPE])]
    if table.label.nunique() < 2:
        raise LensError(f"{path} has the labels {sorted(set(table.label))}. Expected {HOPE} and {NOT_HOPE}.")
    return pd.DataFrame({"text": table.text, "hope": table.label == HOPE}).reset_index(drop=True)


def compute_f1(comments: pd.DataFrame, predicted: np.ndarray, average: str = "macro") -> float:
    return float(f1_score(comments.hope, predicted, average=average, zero_division=0))


def score_comments(comments: pd.DataFrame, predicted: np.ndarray, train_set: pd.DataFrame) -> Metrics:
    """Return F1 scores on all `comments`, and on those whose text does not occur in `train_set`."""
    is_unseen = ~comments.text.isin(train_set.text).to_numpy()
    return {
        subset: {
            "comments": int(mask.sum()),
            **{key: compute_f1(comments[mask], predicted[mask], mode) for key, mode in _F1_AVERAGES.items()},
        }
        for subset, mask in (("all", np.ones_like(is_unseen)), ("without repeats", is_unseen))
        if mask.any()
    }


class _HopeTrainingModule(nn.Module):
    """A training item is one bucket of comments. Per-epoch state is in buffers, so that training resumes."""

    epoch: Tensor
    on_dev: Tensor  # (epochs, dev comments): predicted probabilities

    def __init__(
        self, classifier: LineClassifier, train_set: pd.DataFrame, dev_set: pd.DataFrame, recipe: HopeRecipe
    ) -> None:
        super().__init__()
        self.classifier, self.dev_set, self.recipe = classifier, dev_set, recipe
        self.token_ids = classifier.tokenize_texts(train_set.text.tolist())
        self.labels = train_set.hope.to_numpy()
        self.register_buffer("epoch", torch.tensor(0))
        self.register_buffer("on_dev", torch.zeros(recipe.epochs, len(dev_set)))

        rng = np.random.default_rng(recipe.seed)
        positives, negatives = np.flatnonzero(self.labels), rng.permutation(np.flatnonzero(~self.labels))
        sample_size = min(len(negatives), len(positives) * (recipe.negatives or len(negatives)))
        self.buckets_by_epoch = [
            batch_by_length(
                self.token_ids, rng.permutation(np.concatenate([positives, sample])), _BUCKET_SIZE
            )
            for sample in np.resize(negatives, (recipe.epochs, sample_size))
        ]
        # Subsampling negatives raises the log odds by this offset, which is added only in training.
        self.logit_offset = math.log(len(negatives) / sample_size)

    def forward(self, item_indices: Tensor) -> Tensor:
        """Return the mean loss over the current epoch's buckets at `item_indices`."""
        buckets = [self.buckets_by_epoch[int(self.epoch)][index] for index in item_indices.tolist()]
        with self._create_autocast():
            logits = torch.cat([self.classifier([self.token_ids[i] for i in bucket]) for bucket in buckets])
        labels = logits.new_tensor(self.labels[np.concatenate(buckets)])
        return functional.binary_cross_entropy_with_logits(logits + self.logit_offset, labels)

    def predict_probabilities(self, comments: pd.DataFrame) -> np.ndarray:
        with self._create_autocast():
            return self.classifier.predict_probabilities(comments.text.tolist())

    def finish_epoch(self, epoch: int) -> float:
        """Record the dev probabilities of `epoch`, and return its dev macro F1."""
        self.on_dev[epoch] = self.on_dev.new_tensor(self.predict_probabilities(self.dev_set))
        self.epoch += 1
        return self.compute_dev_f1(epoch)

    def compute_dev_f1(self, epoch: int) -> float:
        probabilities = self.on_dev[epoch].cpu().numpy()
        return compute_f1(self.dev_set, probabilities >= self.select_threshold(probabilities))

    def select_threshold(self, dev_probabilities: np.ndarray) -> float:
        """Return the threshold with the best dev macro F1. Ties go to the one nearest 0.5."""
        if not self.recipe.tune_threshold:
            return 0.5
        return float(
            max(_THRESHOLDS, key=lambda t: (compute_f1(self.dev_set, dev_probabilities >= t), -abs(t - 0.5)))
        )

    def _create_autocast(self) -> torch.autocast:
        return torch.autocast(PartialState().device.type, torch.bfloat16, enabled=self.recipe.bfloat16)
