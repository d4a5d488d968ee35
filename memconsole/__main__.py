from memconsole.cli.main import main

main()
