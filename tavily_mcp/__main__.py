from tavily_mcp.bridge import main

main()
