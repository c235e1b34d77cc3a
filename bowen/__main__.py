from bowen.cli import main

main()
