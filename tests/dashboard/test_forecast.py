import io

import pandas as pd
from pytest import approx

from dashboard.cli import main
from tests.dashboard.running import start, upload, widget
from tests.series import monthly


def test_the_command_continues_a_series(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = monthly()
    frame[:-3].to_csv("sales.csv", index=False)
    assert main(["fit", "sales.csv", "--target", "y", "--out", "model.json"]) == 0
    capsys.readouterr()
    assert main(["forecast", "model.json", "--periods", "3"]) == 0
    table = pd.read_csv(io.StringIO(capsys.readouterr().out))
    assert list(table) == ["date", "prediction", "prediction_low", "prediction_high"]
    assert table.date.tolist() == ["2009-10-01", "2009-11-01", "2009-12-01"]
    assert table.prediction.to_numpy() == approx(frame.y[-3:].to_numpy(), abs=3)
    assert main(["forecast", "model.json", "--periods", "0"]) == 2


def test_fit_opens_on_the_season_and_predict_on_the_next_periods():
    app = start()
    upload(app, monthly().to_csv(index=False).encode())
    assert widget(app, "view-fit").value == "Season and residuals"
    app.switch_page("app_pages/predict/page.py").run()
    assert widget(app, "view-predict").value == "Next periods"
    widget(app, "view-predict-periods").set_value(2).run()
    assert app.dataframe[0].value.date.tolist() == ["2010-01-01", "2010-02-01"]
