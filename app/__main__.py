from summlens.cli import main

main()
