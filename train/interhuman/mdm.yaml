extends: mdm
