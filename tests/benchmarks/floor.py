"""The floor: a minimal Textual app, which is the baseline of app.py."""

from textual.app import App
from textual.widgets import DataTable, Footer


class Floor(App):
    BINDINGS = [("q", "quit", "Quit")]

    def compose(self):
        yield DataTable(cursor_type="row")
        yield Footer()

    def on_mount(self):
        table = self.query_one(DataTable)
        table.add_columns("Name", "HP")
        table.add_rows((f"Foe {index}", 25) for index in range(12))


if __name__ == "__main__":
    Floor().run()
