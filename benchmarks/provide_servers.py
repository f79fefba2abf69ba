"""Install Redis and PostgreSQL from conda-forge into `.servers`, unless this machine has them."""

import asyncio

import rattler

from benchmarks.servers import PROVIDED, find_program

PACKAGES = {"redis-server": "redis-server", "initdb": "postgresql"}


async def provide() -> None:
    if all(map(find_program, PACKAGES)):
        return
    print(f"Installing Redis and PostgreSQL into {PROVIDED.parent}")
    machine = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], list(PACKAGES.values()), virtual_packages=machine)
    await rattler.install(records, PROVIDED.parent, show_progress=False)


if __name__ == "__main__":
    asyncio.run(provide())
