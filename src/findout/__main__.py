from findout.cli.main import main

main()
