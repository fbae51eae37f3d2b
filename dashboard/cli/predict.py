"""`descentlab predict`."""

import sys
from argparse import Namespace

import core
from core.export.table import prediction_csv
from core.model.readings import predict_or_calibrate
from dashboard.cli.running import progress, reading_options


def predict(arguments: Namespace) -> int:
    model = core.load_model(arguments.model)
    with progress("Predicting…"):
        predictions = predict_or_calibrate(
            model, arguments.file, arguments.inverse, level=arguments.level, **reading_options(arguments)
        )
    for block in prediction_csv(predictions, for_excel=not sys.stdout.isatty()):
        if hasattr(sys.stdout, "buffer"):  # spares decoding a hundred megabytes only to encode them again
            sys.stdout.buffer.write(block)
        else:
            sys.stdout.write(block.decode())
    sys.stdout.flush()
    if predictions.flagged or predictions.notes or predictions.scores or model.shortfall:
        print(predictions.summary, model.shortfall, file=sys.stderr)
    return 0
