from dravidian_sarcasm.reporting.terminal import escape_for_terminal, format_table


def test_escape_for_terminal_escapes_only_control_characters():
    escaped = escape_for_terminal("\x1b[2Ja\r\nb\u202e <b>x</b> [a](b) ന്\u200d")
    assert escaped == "\\x1b[2Ja b\\u202e <b>x</b> [a](b) ന്\u200d"


def test_format_table_aligns_numbers_and_wide_characters():
    table = format_table(["n", "text", "x"], [[10, "🙄", "a"], [2, "b", "c"]])
    assert table == " n  text  x\n10  🙄    a\n 2  b     c"
