from evobrain.cli.main import main

main()
