from facevote.cli.main import main

main()
