"""Runs spreadsheet formulas in LibreOffice, which reads them as if they had been typed."""

import csv
import re
from datetime import datetime

import openpyxl

from tests.core.export.engines import EPOCH, output

_SERIAL_ZERO = datetime(1899, 12, 30)
_ROW = "987654"  # stands for the row's number, so that each formula is exported once
_LANGUAGES = {"en-US": 1033, "de-DE": 1031}
_PROFILE = """<oor:items xmlns:oor="http://openoffice.org/2001/registry"><item oor:path="/org.openoffice.Setup/L10N">
<prop oor:name="ooSetupSystemLocale"><value>{}</value></prop></item></oor:items>"""


def workbook_of(rows, folder, locale="en-US"):
    """The path of the workbook that LibreOffice saves, once these cells are typed in."""
    with open(folder / "typed.csv", "w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter="\t").writerows(rows)
    (folder / "profile/user").mkdir(parents=True)
    (folder / "profile/user/registrymodifications.xcu").write_text(_PROFILE.format(locale))
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    # Tabs, quotes, UTF-8, from line 1, the language; then percentages are detected and formulas evaluated.
    reading = f"--infilter=CSV:9,34,76,1,,{_LANGUAGES[locale]},false,true,false,false,false,0,true"
    output(folder, "soffice", profile, "--headless", reading, "--convert-to", "xlsx", "typed.csv")
    return folder / "typed.xlsx"


def spreadsheet(jobs, folder, decimal_comma=False):
    def typed(value):
        if isinstance(value, str):
            return '="' + value.replace('"', '""').replace("\n", '"&CHAR(10)&"') + '"'
        return "" if value is None else str(value).replace(".", "," if decimal_comma else ".")

    rows, owners = [], []
    for job in jobs:
        formulas = job.source("excel", cell=f"A{_ROW}", decimal_comma=decimal_comma).split("\t")
        for row in job.rows(date=lambda moment: (moment - _SERIAL_ZERO).total_seconds() / 86_400):
            owners.append(job)
            cells = [*map(typed, row), *(re.sub(f"(?<=[A-Z]){_ROW}", str(len(owners)), each) for each in formulas)]
            # A saved number has 15 digits, too few for the seconds of a date, so its fraction gets a cell too.
            first = f"{openpyxl.utils.get_column_letter(len(row) + 1)}{len(owners)}"
            rows.append([*cells, f"={first}-INT({first})"])
    saved = openpyxl.load_workbook(workbook_of(rows, folder, "de-DE" if decimal_comma else "en-US"), data_only=True)
    values = []
    for job, cells, row in zip(owners, rows, saved.active.iter_rows(), strict=True):
        first, *others = row[job.frame.shape[1] :][: job.width]
        if first.data_type == "e":
            values += [None] * job.width
        elif job.classes:
            values += [job.classes.index(first.value), *(cell.value for cell in others)]
        else:
            value, fraction = first.value, row[len(cells) - 1].value
            if job.gives_date:
                value = (round(value - fraction) - (EPOCH - _SERIAL_ZERO).days + fraction) * 86_400
            values.append(round(value - fraction) + fraction if 1e3 < abs(value) < 1e6 else value)
    return values


def spreadsheet_with_commas(jobs, folder):
    return spreadsheet(jobs, folder, decimal_comma=True)
