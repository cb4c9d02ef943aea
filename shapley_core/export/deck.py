"""A wide presentation with real titles, footers and native charts, in the product's look."""

import re
from collections.abc import Sequence
from copy import deepcopy
from io import BytesIO
from typing import Any

from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import XL_CHART_TYPE, XL_LABEL_POSITION, XL_TICK_LABEL_POSITION, XL_TICK_MARK
from pptx.enum.dml import MSO_THEME_COLOR
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml.xmlchemy import OxmlElement
from pptx.util import Inches, Pt
from xlsxwriter import Workbook

from shapley_core.export.sheets import Amounts
from shapley_core.plots import theme
from shapley_core.reading.notes import one_line
from shapley_core.support.words import left_to_right, shortened

SIZE = 13.333, 7.5
TITLE, WHOLE = (0.6, 0.4, 12.1, 1.15), (0.6, 1.7, 12.1, 5.1)
CHART, SIDE = (0.6, 1.7, 8.2, 5.1), (9.0, 1.8, 3.7, 5.0)
COVER_TITLE, COVER_TEXT = (0.9, 1.3, 11.5, 2.7), (0.9, 4.2, 11.5, 2.5)
FOOTER, NUMBER = (0.6, 6.95, 10.5, 0.35), (11.7, 6.95, 1.0, 0.35)
COVER, TEXT, BESIDE_CHART = "Title Slide", "Title and Content", "Content with Caption"
PALETTE = {
    "dk1": theme.INK,
    "dk2": theme.QUIET,
    "accent1": theme.ACCENT,
    "accent2": "#c4bdf6",
    "accent3": theme.MUTED,
    "accent4": theme.RAISES,
    "accent5": theme.LOWERS,
    "accent6": theme.SECOND,
}
STRONG, LIGHT, GREY, RAISES, LOWERS = (getattr(MSO_THEME_COLOR, f"ACCENT_{n}") for n in range(1, 6))
QUIET = MSO_THEME_COLOR.TEXT_2
SMALLEST_TYPE = 10  # points


class Categories(CategoryChartData):
    """A chart's data, whose names stay text. The library would write "=1+1" as a formula."""

    @property
    def xlsx_blob(self) -> bytes:
        with Workbook(file := BytesIO(), {"in_memory": True}) as book:
            sheet = book.add_worksheet()
            sheet.set_column(0, len(self), 30)
            for row, category in enumerate(self.categories, 1):
                sheet.write_string(row, 0, category.label)
            for column, series in enumerate(self, 1):
                sheet.write_string(0, column, series.name)
                sheet.write_column(1, column, series.values)
        return file.getvalue()


class Deck:
    def __init__(self, title: str, footer: str) -> None:
        self.file, self.footer = Presentation(), footer
        self.file.slide_width, self.file.slide_height = map(Inches, SIZE)
        about = self.file.core_properties
        about.title, about.author = shortened(plain(title), 250), ""
        about.comments = about.last_modified_by = ""
        _restyle(self.file)

    def slide(
        self, layout: str, title: str, paragraphs: Sequence[str], asides: Sequence[str] = ()
    ) -> Any:
        """A slide whose `asides` follow its paragraphs, in a quieter colour."""
        template: Any = self.file.slide_layouts.get_by_name(layout)
        slide = self.file.slides.add_slide(template)
        heading, *_, body = slide.placeholders
        _fill(heading, [title], 36 if layout == COVER else 24)
        paragraphs, asides = (list(filter(None, texts)) for texts in (paragraphs, asides))
        _fill(body, [*paragraphs, *asides], 16)
        _colour(body.text_frame.paragraphs[len(paragraphs) :], QUIET)
        if layout == COVER:
            paint(slide.background, STRONG)
            for shape in (heading, body):
                _colour(shape.text_frame.paragraphs, MSO_THEME_COLOR.BACKGROUND_1)
            return slide
        for shape in template.placeholders:
            kind = shape.placeholder_format.type
            if kind in (PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.SLIDE_NUMBER):
                body.element.addnext(copy := deepcopy(shape.element))
                copy.xpath(".//p:cNvPr")[0].set("id", str(100 + shape.shape_id))
        for shape in slide.placeholders:
            if shape.placeholder_format.type == PP_PLACEHOLDER.FOOTER:
                shape.text = shortened(plain(self.footer), 140)
        return slide

    def content(self) -> bytes:
        self.file.save(file := BytesIO())
        return file.getvalue()


def plain(text: str) -> str:
    """The text on one line and without control characters, which XML cannot hold."""
    return left_to_right(one_line(text.replace("\u200e", "")))


def add_chart(slide: Any, kind: Any, data: Any, title: str) -> Any:
    frame = slide.shapes.add_chart(kind, *map(Inches, CHART), data)
    frame.element.xpath(".//p:cNvPr")[0].set("descr", plain(title))
    chart = frame.chart
    chart.font.size, chart.has_legend = Pt(13), False
    write(chart.chart_title.text_frame, shortened(title, 140), 14)
    chart.chart_title.include_in_layout = False
    for axis in (chart.category_axis, chart.value_axis):
        axis.has_major_gridlines, axis.major_tick_mark = False, XL_TICK_MARK.NONE
        axis.tick_label_position = XL_TICK_LABEL_POSITION.LOW
        axis.format.line.color.rgb = RGBColor(0xC8, 0xCC, 0xD4)
    return chart


def add_bars(
    slide: Any,
    title: str,
    names: Sequence[str],
    amounts: Amounts,
    colours: Sequence[Any],
    origin: float = 0,
) -> None:
    """Horizontal bars from `origin`, from the top down, each with its number."""
    data = Categories()
    data.categories = map(plain, names)
    data.add_series(plain(title), amounts.values.tolist())
    chart = add_chart(slide, XL_CHART_TYPE.BAR_CLUSTERED, data, title)
    low, high = float(amounts.values.min(initial=origin)), float(amounts.values.max(initial=origin))
    spare, axis, plot = (
        (high - low or 1) * amounts.characters / 26,
        chart.value_axis,
        chart.plots[0],
    )
    axis.minimum_scale = low - spare * (low < origin)
    axis.maximum_scale, axis.crosses_at, axis.visible = high + spare, origin, False
    chart.category_axis.reverse_order = True
    _keep_every_label(chart.category_axis, 13 if len(names) <= 8 else 11)
    plot.gap_width, plot.vary_by_categories = 50 if len(names) > 3 else 110, False
    series = plot.series[0]
    series.invert_if_negative, labels = False, series.data_labels
    labels.number_format, labels.number_format_is_linked = plain(amounts.code), False
    labels.show_value, labels.position = True, XL_LABEL_POSITION.OUTSIDE_END
    labels.font.size, labels.font.bold = Pt(14), True
    paint(series.format, STRONG)
    for at, colour in enumerate(colours):
        paint(series.points[at].format, colour)
    for point in series._element.xpath("c:dPt"):  # or PowerPoint leaves a negative bar white
        point[0].addnext(deepcopy(series._element.xpath("c:invertIfNegative")[0]))


def _keep_every_label(axis: Any, size: int) -> None:
    """Stops programs from dropping every other name of a crowded axis."""
    axis.tick_labels.font.size = Pt(size)
    axis._element.xpath("c:txPr/a:bodyPr")[0].set("rot", "0")
    (skip := OxmlElement("c:tickLblSkip")).set("val", "1")
    axis._element.xpath("c:noMultiLvlLbl")[0].addprevious(skip)


def paint(look: Any, colour: Any) -> None:
    look.fill.solid()
    look.fill.fore_color.theme_color = colour


def write(frame: Any, text: str, size: int) -> None:
    """Writes a chart's title or label."""
    run = frame.paragraphs[0].add_run()
    run.text, run.font.size, run.font.bold = plain(text), Pt(size), False
    run.font.color.theme_color = QUIET


def _colour(paragraphs: Sequence[Any], colour: Any) -> None:
    for run in (run for paragraph in paragraphs for run in paragraph.runs):
        run.font.color.theme_color = colour


def _fill(shape: Any, paragraphs: Sequence[str], largest: int) -> None:
    """Writes in the largest type that fits, as no program shrinks a text before it is edited."""

    def height(size: int) -> float:
        per_line = (shape.width.pt - 40) / (0.53 * size)
        return sum(size * (0.5 + 1.2 * (1 + len(text) // per_line)) for text in paragraphs)

    sizes = range(largest, SMALLEST_TYPE, -1)
    size = next(
        (size for size in sizes if height(size) <= shape.height.pt + size / 2), SMALLEST_TYPE
    )
    shape.text_frame.text = "\n".join(map(plain, paragraphs))
    for paragraph in shape.text_frame.paragraphs:
        paragraph.space_after = Pt(size / 3 * (len(paragraphs) > 1))
        for run in paragraph.runs:
            run.font.size = Pt(size)


def _restyle(file: Any) -> None:
    """Turns the library's narrow template into ours, so that slides added by hand look alike."""
    master, kinds = file.slide_master, PP_PLACEHOLDER
    part = master.part.part_related_by(RELATIONSHIP_TYPE.THEME)
    markup = part.blob.decode()
    for name, colour in PALETTE.items():
        own = f'<a:{name}><a:srgbClr val="{colour[1:].upper()}"/></a:{name}>'
        markup = re.sub(f"<a:{name}>.*?</a:{name}>", own, markup, flags=re.DOTALL)
    part.blob = markup.replace('typeface="Calibri"', 'typeface="Arial"').encode()
    boxes = {
        kinds.TITLE: TITLE,
        kinds.BODY: WHOLE,
        kinds.FOOTER: FOOTER,
        kinds.SLIDE_NUMBER: NUMBER,
    }
    own_boxes = {
        COVER: {kinds.CENTER_TITLE: COVER_TITLE, kinds.SUBTITLE: COVER_TEXT},
        TEXT: {kinds.OBJECT: WHOLE},
        BESIDE_CHART: {kinds.BODY: SIDE},
    }
    for layout in [each for each in file.slide_layouts if each.name not in own_boxes]:
        file.slide_layouts.remove(layout)
    for page in (master, *file.slide_layouts):
        places = boxes | own_boxes.get(page.name, {})
        for shape in list(page.placeholders):
            if (kind := shape.placeholder_format.type) not in places:
                shape.element.getparent().remove(shape.element)
                continue
            shape.left, shape.top, shape.width, shape.height = map(Inches, places[kind])
            shape.text_frame.auto_size = MSO_AUTO_SIZE.NONE
            is_low = kind == kinds.CENTER_TITLE
            shape.text_frame.vertical_anchor = MSO_ANCHOR.BOTTOM if is_low else MSO_ANCHOR.TOP
            for level in shape.element.xpath(".//a:lstStyle/a:lvl1pPr"):
                level.set("algn", "r" if kind == kinds.SLIDE_NUMBER else "l")
            for look in shape.element.xpath(".//a:lstStyle/a:lvl1pPr/a:defRPr[@b]"):
                look.set("sz", "2400")
    (level,) = master.element.xpath(".//p:titleStyle/a:lvl1pPr")
    level.set("algn", "l")
    level[-1].attrib.update({"sz": "2400", "b": "1"})
    master.element.xpath(".//p:bodyStyle/a:lvl1pPr/a:defRPr")[0].set("sz", "1600")
