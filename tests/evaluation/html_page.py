from html.parser import HTMLParser


class HtmlPage(HTMLParser):
    """The tags, images, title attributes and visible text of a page."""

    def __init__(self, content):
        super().__init__()
        self.tags, self.images, self.titles, self.texts = set(), {}, [], []
        self.feed(content.rpartition("</style>")[2])
        self.text = " ".join(" ".join(self.texts).split())

    def handle_starttag(self, tag, attribute_pairs):
        attributes = dict(attribute_pairs)
        self.tags.add(tag)
        if tag == "img":
            self.images[attributes.get("alt")] = attributes["src"]
        if "title" in attributes:
            self.titles.append(attributes["title"])

    def handle_data(self, data):
        self.texts.append(data)
