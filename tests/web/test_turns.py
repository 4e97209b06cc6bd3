import anyio

from morrow.web.drives import Drives
from morrow.web.tenants import open_tenant
from morrow.web.tokens import Grant


def test_slow_requests_do_not_keep_other_drives_waiting(world):
    inside, all_in = set(), anyio.Event()

    async def slow_request(drives, name):
        async with drives.entered(Grant(name, f"acme/{name}", "owner")):
            inside.add(name)
            if len(inside) == 5:
                all_in.set()
            await all_in.wait()

    async def serve(drives):
        with anyio.fail_after(60):
            async with anyio.create_task_group() as tasks:
                for name in "abcde":
                    tasks.start_soon(slow_request, drives, name)

    with world.context() as host:
        anyio.run(serve, Drives(lambda name: open_tenant(host, name)))
    assert inside == set("abcde")
