from pages.ui.shared.shell import run_app
from shapley_core.cli.launcher import send_nothing_out

send_nothing_out()  # for a server that `streamlit run` started
run_app()
