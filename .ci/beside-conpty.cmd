@echo off
rem Runs a test binary beside Microsoft's redistributable pseudoconsole, whose two files
rem are in the folder that PADDOCK_TEST_CONPTY names. Give go test its absolute path:
rem
rem   go test -exec C:\paddock\.ci\beside-conpty.cmd ./...
copy /y "%PADDOCK_TEST_CONPTY%\conpty.dll" "%~dp1" >nul
if errorlevel 1 exit /b 1
copy /y "%PADDOCK_TEST_CONPTY%\OpenConsole.exe" "%~dp1" >nul
if errorlevel 1 exit /b 1
%*
exit /b %ERRORLEVEL%
