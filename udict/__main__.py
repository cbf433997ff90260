from udict.cli import main

main()
