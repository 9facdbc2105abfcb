"""A sheet as xlsx, which can wrap its text and offer the answers in a list."""

import io
from collections.abc import Sequence

from openpyxl import Workbook
from openpyxl.comments import Comment
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from gate.config import Rubric
from gate.config.questions import SKIP

_WIDTHS = {"task": 15, "note": 30}
_TEXT_WIDTH, _ANSWER_WIDTH = 60, 14
_LONGEST_LIST = 255


def as_workbook(header: Sequence[str], rows: Sequence[Sequence[str]], rubric: Rubric) -> bytes:
    workbook = Workbook()
    sheet = workbook.worksheets[0]
    sheet.freeze_panes = "A2"
    wrapped = Alignment(wrap_text=True, vertical="top")
    for number, row in enumerate([header, *rows], 1):
        for column, text in enumerate(row, 1):
            cell = sheet.cell(number, column, text or None)
            cell.data_type = "s"
            cell.number_format = "@"
            cell.alignment = wrapped
    questions = {question.id: question for question in rubric.questions}
    for column, name in enumerate(header, 1):
        letter, title = get_column_letter(column), sheet.cell(1, column)
        title.font = Font(bold=True)
        question = questions.get(name)
        width = _ANSWER_WIDTH if question else _WIDTHS.get(name, _TEXT_WIDTH)
        sheet.column_dimensions[letter].width = width
        if question:
            title.comment = Comment(question.ask, "gate")
            title.fill = PatternFill("solid", fgColor="FFF2CC")
            choices = ",".join([*question.answers, SKIP])
            if len(choices) <= _LONGEST_LIST and not set(',"') & set("".join(question.answers)):
                offered = DataValidation(type="list", formula1=f'"{choices}"', allow_blank=True)
                offered.add(f"{letter}2:{letter}{len(rows) + 1}")
                sheet.add_data_validation(offered)
    data = io.BytesIO()
    workbook.save(data)
    return data.getvalue()
