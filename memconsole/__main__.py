from memconsole.cli.entry import main

main()
