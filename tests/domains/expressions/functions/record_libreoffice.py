"""Writes libreoffice.jsonl: generated formulas, each with the value that LibreOffice Calc gives.

Run it by hand, with `soffice` on the PATH. Left out are the places where the platform's guide differs from a
spreadsheet (FIND with no match, INT of a negative number, TRIM between words) and what it does not describe.
"""

import csv
import json
import random
import re
import subprocess
import tempfile
from calendar import monthrange
from pathlib import Path
from xml.sax.saxutils import quoteattr

EACH = 12
draw = random.Random(5)


def day():
    year, month = draw.choice([2024, 2026, 2027, 2028]), draw.randint(1, 12)
    last = monthrange(year, month)[1]
    return f"DATE({year}, {month}, {draw.choice([1, last, draw.randint(1, last), draw.randint(1, last)])})"


def text(longest):
    return '"' + "".join(draw.choices("abAB库存-", k=draw.randint(1, longest))) + '"'


INPUTS = {
    "x": lambda: draw.choice([round(draw.uniform(-500, 500), draw.randint(0, 3)), draw.randint(-999, 999) * 5 / 1000]),
    "positive": lambda: round(draw.uniform(1, 60), draw.randint(0, 2)),
    "small": lambda: round(draw.uniform(-1.3, 1.3), 3),
    "base": lambda: draw.choice([0.05, 0.1, 0.5, 1, 2, 5, 10]),
    "digits": lambda: draw.randint(-2, 3),
    "n": lambda: draw.randint(1, 6),
    "shift": lambda: draw.randint(-40, 40),
    "type": lambda: draw.randint(1, 2),
    "day": day,
    "time": lambda: f"({day()} + {draw.randint(0, 63) / 64})",
    "days": lambda: f"LIST({', '.join(f'DATE(2027, 3, {draw.randint(1, 31)})' for _ in range(5))})",
    "march": lambda: f"DATE(2027, 3, {draw.randint(1, 31)})",
    "xs": lambda: f"LIST({', '.join(str(INPUTS['x']()) for _ in range(draw.randint(1, 6)))})",
    "text": lambda: text(9),
    "part": lambda: text(1),
    "truth": lambda: draw.choice(["TRUE()", "FALSE()"]),
}
DATES = """DATE(2027, $shift, $shift); EDATE($day, $shift); EOMONTH($day, $shift); WORKDAY($day, $shift);
WORKDAY($march, $digits * 4, $days); $day + $shift; $day - $shift; MAX($day, $day); MIN($day, $day)"""
OTHERS = """$x + $x * $x; $x - $x - $x; $x / $digits / $n; -($x) * $x; $x > $x; $n <= $n; $n = $n; $text & $x;
ROUND($x, $digits); ROUNDUP($x, $digits); ROUNDDOWN($x, $digits); FLOOR($positive, $base); CEILING($positive, $base);
ABS($x); INT($positive); MOD($x, $digits); MOD($positive, $base); POWER($x, $digits); POWER($positive, $small);
QUOTIENT($x, $digits); ISODD($shift); VALUE("$x"); SUM($xs, $x); AVERAGE($xs); MEDIAN($xs); MAX($xs, $x); MIN($xs);
COUNTA($xs); SIN($x); COS($x); TAN($small); ASIN($small); ACOS($small); ATAN($x); SINH($small); COSH($small);
TANH($small); ASINH($x); ACOSH($positive); ATANH($small); PI() * $n; IF($truth, $x, $text); IF($truth, $n);
IFS($truth, $x, $truth, $x, TRUE(), $x); SWITCH($n, 1, $x, 2, $x, $x); AND($truth, $truth); OR($truth, $truth);
NOT($truth); IFERROR($x / $digits, $text); ISERROR($x / $digits); ISNUMBER(IF($truth, $x, $text));
CONCATENATE($text, $n, $text); LEN($text); LEFT($text); LEFT($text, $n); RIGHT($text); RIGHT($text, $n);
MID($text, $n, $n); FIND("a", $text & "bbbbbba", $n); REPLACE($text, $n, $n, $text); SUBSTITUTE($text, $part, $text);
SUBSTITUTE($text & $text, $part, "+", $type); UPPER($text); LOWER($text); TRIM("  " & $text & " "); CHAR(80 + $shift);
TEXT($positive, "00"); TEXT($x, "000.00"); TEXT($small, "0.0%"); TEXT($time, "YYYY/MM/DD hh:mm:ss"); YEAR($day);
MONTH($day); DAY($day); HOUR($time); MINUTE($time); SECOND($time); WEEKDAY($day); WEEKDAY($day, $type);
WEEKDAY($day, 3); WEEKNUM($day); WEEKNUM($day, $type); DAYS($time, $day); $day - $day; DATEDIF($day, $day, "D");
DATEDIF($day, $day, "M"); DATEDIF($day, $day, "Y"); NETWORKDAYS($day, $day); NETWORKDAYS($march, $march, $days)"""
SHEET = """<office:document xmlns:office="urn:oasis:names:tc:opendocument:xmlns:office:1.0"
xmlns:table="urn:oasis:names:tc:opendocument:xmlns:table:1.0" xmlns:of="urn:oasis:names:tc:opendocument:xmlns:of:1.2"
office:mimetype="application/vnd.oasis.opendocument.spreadsheet" office:version="1.2"><office:body><office:spreadsheet>
<table:table>{}</table:table></office:spreadsheet></office:body></office:document>"""


def formulas():
    shapes = [f'TEXT({shape.strip()}, "YYYY-MM-DD")' for shape in DATES.split(";")] + OTHERS.split(";")
    drawn = (re.sub(r"\$(\w+)", lambda name: str(INPUTS[name[1]]()), shape.strip()) for shape in shapes * EACH)
    return sorted(set(drawn))


def row(formula):
    """The formula in Calc's spelling, with its value written in full and as JSON."""
    formula = re.sub(r"LIST\(((?:[^()]|\([^()]*\))*)\)", lambda held: "{" + serials(held[1]) + "}", formula)
    formula = re.sub(r"^(IFS|SWITCH)", r"COM.MICROSOFT.\1", formula).replace(",", ";")
    number = f'IF(ISLOGICAL({formula});IF({formula};"true";"false");TEXT({formula};"0.00000000000000E+00"))'
    cell = f'IFERROR(IF(ISTEXT({formula});""""&({formula})&"""";{number});"null")'
    return f"<table:table-row><table:table-cell table:formula={quoteattr('of:=' + cell)}/></table:table-row>"


def serials(items):
    """Calc's lists hold only constants, so a day in March 2027 is written as its number."""
    return re.sub(r"DATE\(2027, 3, (\d+)\)", lambda date: str(46446 + int(date[1])), items)


def main():
    generated = formulas()
    with tempfile.TemporaryDirectory() as folder:
        sheet = Path(folder, "sheet.fods")
        sheet.write_text('<?xml version="1.0" encoding="UTF-8"?>' + SHEET.format("".join(map(row, generated))))
        to_csv = ["--convert-to", "csv:Text - txt - csv (StarCalc):44,34,76", "--outdir", folder]
        subprocess.run(["soffice", "--headless", f"-env:UserInstallation=file://{folder}", *to_csv, sheet], check=True)
        values = [json.loads(value) for (value,) in csv.reader(sheet.with_suffix(".csv").read_text().splitlines())]
    lines = (json.dumps(pair, ensure_ascii=False) + "\n" for pair in zip(generated, values, strict=True))
    Path(__file__).with_name("libreoffice.jsonl").write_text("".join(lines))


if __name__ == "__main__":
    main()
