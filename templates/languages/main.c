// $(TITLE) $(URL)
#include <stdio.h>

int main(void) {

}
