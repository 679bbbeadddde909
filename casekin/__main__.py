"""The program. It takes Ctrl-C before it imports the rest."""

from casekin.core.interruption import run_interruptibly


def main() -> None:
    run_interruptibly(_run)


def _run() -> None:
    from casekin import cli

    cli.main()


if __name__ == "__main__":
    main()
