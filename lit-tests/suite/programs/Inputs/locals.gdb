set debuginfod enabled off
break probe
commands
silent
up-silently
info locals
continue
end
run
