from facevote.cli import main

main()
