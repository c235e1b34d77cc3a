from bowen.tavily_mcp.bridge import main

main()
