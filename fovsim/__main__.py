from fovsim.cli.main import main

main()
