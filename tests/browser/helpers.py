from playwright.sync_api import expect


class Tab:
    """One board of the page, opened."""

    def __init__(self, page, name):
        header = page.get_by_role("tab", name=name.capitalize())
        if header.get_attribute("aria-selected") != "true":
            header.click()
        self.page, self.root = page, page.locator(f".dar-{name}")
        self.status = self.root.locator(".dar-status")

    def __call__(self, selector):
        return self.root.locator(selector)

    def until(self, state):
        expect(self.root).to_have_attribute("data-state", state, timeout=90_000)

    def save(self, name, folder):
        self(".dar-menu summary").click()
        with self.page.expect_download() as download:
            self(f"[data-save='{name}']").click()
        download.value.save_as(path := folder / download.value.suggested_filename)
        return path

    def upload(self, path):
        with self.page.expect_file_chooser() as chooser:
            self("[data-do=open]").click()
        chooser.value.set_files(path)

    def choose(self, label, option):
        self.page.get_by_label(label, exact=True).last.click()
        self.page.get_by_role("option", name=option, exact=True).click()
