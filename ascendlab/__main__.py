from ascendlab.cli import main

main(prog_name="ascendlab")
