from pages.ui.shell import run_app

run_app()
