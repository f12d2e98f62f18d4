"""An Airflow 3 DAG that imports and publishes a folder of files, one task a file.

A busy store (exit 75) is tried again. A held batch (exit 3) is left for review: its task is skipped, because
no retry would change the verdict. Any other failure fails its task at once. Running the DAG again is safe, and
publishes the batches that have been mended since.

The store is a local file, so every task must run on its machine. `lazaret` must be on the PATH there.
"""

import json
import subprocess
from datetime import timedelta
from pathlib import Path
from typing import Any

from airflow.sdk import Param, dag, task
from airflow.sdk.exceptions import AirflowFailException, AirflowSkipException

NOT_FIT = 3
BUSY = 75


@task
def list_files(params: dict[str, Any] | None = None) -> list[str]:
    assert params is not None
    files = sorted(str(file) for file in Path(params["folder"]).glob(params["pattern"]) if file.is_file())
    if not files:
        raise AirflowFailException(f"no file in {params['folder']} matches {params['pattern']}")
    return files


@task(retries=5, retry_delay=timedelta(seconds=10), max_active_tis_per_dag=4)
def import_file(file: str, params: dict[str, Any] | None = None) -> str:
    assert params is not None
    command = ["lazaret", "import", "--json", "--publish", "--store", params["store"], "--contract", params["contract"]]
    done = subprocess.run([*command, "--", file], capture_output=True, text=True, check=False)
    if done.returncode == 0:
        return str(json.loads(done.stdout)["release"]["path"])
    if done.returncode == NOT_FIT:
        status = json.loads(done.stdout.splitlines()[0])
        if status.get("state") == "held":
            raise AirflowSkipException(f"{status['batch']} is held; see `lazaret review {status['batch']}`")
    # A signal, as when a worker is stopped, leaves nothing half done either.
    if done.returncode == BUSY or done.returncode < 0:
        raise RuntimeError(f"exit {done.returncode}, worth another try: {done.stderr}")
    raise AirflowFailException(f"exit {done.returncode}: {done.stderr}")


@dag(
    schedule=None,
    params={
        "folder": Param(type="string", description="The folder that holds the deliveries"),
        "pattern": Param("*.csv", type="string"),
        "contract": Param(type="string", description="The contract's path"),
        "store": Param(type="string", description="The store's path"),
    },
)
def lazaret_backfill() -> None:
    import_file.expand(file=list_files())


lazaret_backfill()
