"""A polynomial's QR factor for a loss that cannot use it for more than to standardise and check the terms."""

import numpy as np

from core.curves.polynomial import Polynomial
from core.dataset.cache import remembered
from core.dataset.dataset import Dataset
from core.dataset.rows import Rows
from core.objective.fold_factors import at_least_a_line, factorise_afresh
from core.objective.hessian import cholesky, whitening_factor
from core.objective.losses.squared import Squared
from core.objective.qr_factor import FACTORISING, QRFactor
from core.support.watch import Watch

_MANY_ROWS = 20_000


def terms_factor(dataset: Dataset, curve: Polynomial, watch: Watch, rows: Rows | None = None) -> QRFactor:
    """On all training rows, or on these. Its column for y is not to be used."""
    curve = at_least_a_line(dataset, curve)
    return _of_training_rows(dataset, curve, watch) if rows is None else _factor(rows, curve, watch)


@remembered
def _of_training_rows(dataset: Dataset, curve: Polynomial, watch: Watch) -> QRFactor:
    return _factor(dataset.training, curve, watch)


def _factor(rows: Rows, curve: Polynomial, watch: Watch) -> QRFactor:
    """From the terms' products, which is several times faster, where the terms are not too alike for that."""
    if len(rows) > _MANY_ROWS:
        products = np.zeros((curve.size, curve.size))
        for block in curve.blocks(len(rows)):
            watch.tick(FACTORISING, block.start / len(rows))
            terms = curve.jacobian(None, rows.x[:, block])
            if rows.weights is not None:
                terms *= np.sqrt(rows.weights[block])
            products += terms @ terms.T
        if (products.diagonal() > 0).all() and np.isfinite(products).all() and whitening_factor(products, 1) is None:
            return QRFactor(np.pad(cholesky(products), (0, 1)), len(rows), curve, 0.0)
    return factorise_afresh(rows, curve, Squared(), watch)
