require ["vnd.dovecot.filter", "fileinto", "mailbox"];

# Mail that was not stamped is held too, since its header is then the sender's own.
if not filter "pf-filter" {
    fileinto :create "Quarantine";
    stop;
}
if header :matches "X-Prompt-Fence" ["block;*", "review;*"] {
    fileinto :create "Quarantine";
    stop;
}
