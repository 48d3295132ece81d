import pytest

from classroom.markdown import render, render_inline


def test_mathematics_is_typeset_on_the_server():
    assert "<msup><mi>w</mi><mn>2</mn></msup></math>,</span> so" in render_inline("$w^2$, so")
    assert '<math display="block"><mfrac>' in render("$$\n\\frac{2}{m}\n$$")


def test_a_screen_reader_can_name_an_option_that_is_only_a_formula():
    assert '<math aria-label="theta = (1.4, 1.8)">' in render_inline(r"$\theta = (1.4,\, 1.8)$")


def test_prices_are_not_mathematics():
    assert render_inline("$5 or $6") == "$5 or $6"


def test_a_broken_formula_shows_its_source():
    assert r'<code class="bad-math">\nope &lt;b&gt;</code>' in render(r"$\nope <b>$")


@pytest.mark.parametrize("text", [r"$$\begin{aligned} a &= b \\ &= c \end{aligned}$$", "| a |\n|--:|\n| 1 |"])
def test_alignment_needs_no_style_attribute(text):
    assert " style=" not in render(text)
    assert "right" in render(text)


@pytest.mark.parametrize("text", ["<b>x</b>", "`<b>`", "```\n<b>\n```", "```python\n'<b>'\n```", r"$\text{<b>}$"])
def test_markup_stays_text(text):
    assert "<b>" not in render(text)
    assert "&lt;b&gt;" in render(text)


@pytest.mark.parametrize("text", ["$$x$$", "| a |\n|---|\n| 1 |", "```nonesuch\nx\n```"])
def test_wide_things_can_be_scrolled_by_keyboard(text):
    assert 'tabindex="0"' in render(text)


def test_python_is_highlighted():
    assert '<span class="k">def</span>' in render("```python\ndef f(): ...\n```")


def test_a_link_can_lead_to_a_part_of_a_lesson():
    text = "[there](lesson:first#scaling)"
    assert '<a href="/read/first/#scaling">' in render(text, lambda name: f"/read/{name}/")
    assert "<a>there</a>" in render(text)
    assert "<a>there</a>" in render("[there](lesson:no/name)", lambda name: f"/read/{name}/")
